/** English function words: articles, pronouns, auxiliaries, prepositions, conjunctions and question words. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those some any each every all both either neither such other another same own
  i me my we us our you your he him his she her it its they them their there here anyone someone anything something
  am is are was were be been being do does did doing done have has had having
  can could may might must shall should will would s t ll re ve
  about above across after against along among around as at before below between by during for from in into of off on
  onto out over since than through to toward towards under until up upon via with within without
  and or but nor so yet if then else because although though while whether unless
  how what when where which who whom whose why
  also again just only very too more most much many not no`.split(/\s+/),
);
