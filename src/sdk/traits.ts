/** What a type of step is like, where only another step or a tool asks. */
export type Trait =
  /** It puts its rows out in the order of some keys. */
  | 'sorts'
  /** Each of its inputs must be sorted, and so is its output. */
  | 'merges sorted streams'
  /** It waits for a row from every input, and the last one that has rows gives the layout. */
  | 'has the layout of its last input'
  /** Under a Single threader, it starts afresh with each batch. */
  | 'restarts with each batch'
  /** It is not stateless, yet does the same in a run for each batch as in one run for all. */
  | 'ignores batches'
  /** Its copies share nothing, such as a counter or a file, so they give the same result on separate machines. */
  | 'has independent copies'
  /** Its rows tell how other steps of its transformation ran. */
  | 'tells of other steps'
  /** Its decoder takes far longer to make a row than another thread takes to hand one back. */
  | 'has a costly decoder'
  /** It keeps a position among its source's changes, but in a dry run it only reads. */
  | 'captures changes'
  /** It fails in a transformation that no job runs. */
  | 'needs a parent job'
  /** Injected rows replace one of its lists. In other steps, they are laid over the template's items. */
  | 'has lists replaced by injection';
