import { useState, type ReactNode, type SubmitEvent } from 'react';
import { RefusedError } from '../../shared/request.js';
import { Problem } from '../common/pending.js';
import { useAction } from '../common/queries.js';

interface OrderFormProps<Reply> {
  path: string;
  body: object;
  verb: string;
  isReady?: boolean;
  onDone: (reply: Reply) => void;
  onClose: () => void;
  children: ReactNode;
}

/** A page that came over plain HTTP has no `randomUUID`. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/**
 * A form that starts something. Its key lets the server start that only once, however often it is sent. If the server
 * doubts it, a box must be ticked first.
 */
export function OrderForm<Reply>(props: OrderFormProps<Reply>): ReactNode {
  const { path, body, verb, isReady = true, onDone, onClose, children } = props;
  const [key] = useState(newKey);
  const [doubt, setDoubt] = useState<{ content: string; message: string }>();
  const [confirmedContent, setConfirmedContent] = useState('');
  const order = useAction<object, Reply>(path);
  const content = JSON.stringify(body);
  const isConfirmed = confirmedContent === content;
  const isDoubt = (error: Error | null): boolean => error instanceof RefusedError && error.status === 409;

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const onError = (error: Error): void => setDoubt(isDoubt(error) ? { content, message: error.message } : doubt);
    order.mutate({ ...body, key, isConfirmed }, { onSuccess: onDone, onError });
  }

  return (
    <form onSubmit={submit}>
      {children}
      {doubt?.content === content && (
        <div className="banner problem" role="alert">
          <label className="choice">
            <input
              type="checkbox"
              required
              checked={isConfirmed}
              onChange={(event) => setConfirmedContent(event.target.checked ? content : '')}
            />
            {doubt.message} Run it all the same.
          </label>
        </div>
      )}
      {!isDoubt(order.error) && <Problem error={order.error} />}
      <footer>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
        {/* The second half of the double click that opened the dialog may land here. */}
        <button className="primary" disabled={!isReady} onClick={(event) => event.detail > 1 && event.preventDefault()}>
          {verb}
        </button>
      </footer>
    </form>
  );
}
