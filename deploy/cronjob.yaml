# Runs the task "orders" of samovar.yaml every night. See docs/deploying.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: orders
spec:
  schedule: 30 1 * * *
  # Give samovar.yaml the same `zone`, from which the business date follows.
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      # Only the task knows whether it is safe to run twice, so its own `retries` apply and no others.
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          # The pod's first process then collects the processes that a script leaves behind.
          shareProcessNamespace: true
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            fsGroup: 1000
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: samovar
              # An image from deploy/Dockerfile, with your files in /etl.
              image: registry.example.com/etl:1.0.0
              args: [run, orders]
              envFrom:
                - secretRef:
                    name: etl
              resources:
                requests:
                  cpu: '1'
                  memory: 1Gi
                limits:
                  memory: 1Gi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: spill
                  mountPath: /tmp
                - name: history
                  mountPath: /etl/.samovar
          volumes:
            - name: spill
              emptyDir: {}
            # This goes with the pod. To keep the history, give samovar.yaml a `history` in PostgreSQL.
            - name: history
              emptyDir: {}
