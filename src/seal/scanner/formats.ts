/** Credentials known by their shape alone. The first group, where there is one, is the part that varies. */
export const TOKEN_FORMATS: { rule: string; what: string; pattern: RegExp }[] = [
  { rule: "canon-secret", what: "a Canon token or key", pattern: /canon_[a-z]{3}_([\w-]{43})/g },
  { rule: "aws-key", what: "an AWS access key", pattern: /(?<![A-Z0-9])(?:AKIA|ASIA|ABIA|ACCA)([A-Z0-9]{16})\b/g },
  { rule: "github-token", what: "a GitHub token", pattern: /(?:gh[pousr]_|github_pat_)(\w{30,})/g },
  { rule: "gitlab-token", what: "a GitLab token", pattern: /gl(?:pat|dt|rt|ptt|cbt|oas)-([\w-]{20,})/g },
  { rule: "slack-token", what: "a Slack token", pattern: /(?:xox[abeprs]|xapp)-(\d[A-Za-z0-9-]{9,})/g },
  { rule: "slack-token", what: "a Slack webhook", pattern: /hooks\.slack\.com\/services\/\w+\/\w+\/(\w{16,})/g },
  { rule: "npm-token", what: "an npm token", pattern: /\bnpm_([A-Za-z0-9]{36})/g },
  { rule: "api-key", what: "a model API key", pattern: /(?<![\w-])sk-(?:ant-(?:[a-z]+\d+-)?|proj-)([\w-]{24,})/g },
  { rule: "api-key", what: "a model API key", pattern: /\bsk-([A-Za-z0-9]{32,})/g },
  { rule: "api-key", what: "a Stripe key", pattern: /\b[sr]k_(?:live|test)_([A-Za-z0-9]{16,})/g },
  { rule: "api-key", what: "a Google API key", pattern: /\bAIza([\w-]{35})/g },
  { rule: "jwt", what: "a JSON Web Token", pattern: /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.([\w-]{8,})/g },
  {
    rule: "private-key",
    what: "a private key block",
    pattern:
      /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?!(?:\s|\\n){0,20}(?:\.\.\.|…|<)|["'`]?[,.]? [a-z]{2,12} )/g,
  },
];

/** Credentials known by where they stand. The first group is the value, which may turn out to be a placeholder. */
export const CREDENTIAL_PLACES: { rule: string; what: string; pattern: RegExp }[] = [
  {
    rule: "connection-string",
    what: "a password in a connection string",
    pattern: /:\/\/[^\s:/@]{0,128}:(?!\d{2,5}[?#])([^\s/@]{1,256})@[\w[]/g,
  },
  {
    rule: "authorization-header",
    what: "an authorization header",
    pattern:
      /authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:basic|bearer|token|digest|apikey) {1,3}([^\s"'`\\]{6,})/gi,
  },
  {
    rule: "password",
    what: "a password in a command",
    pattern:
      /(?:--password +|\bsshpass +-p *|\bmysql\w{0,5} [^\n]{0,120}?(?<= )-p|\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) *["']?[\w.@+-]{1,64}:)["']?((?=[^\s"'`]{0,64}\d)[^\s"'`-][^\s"'`]{3,256})/g,
  },
  { rule: "password", what: "a password", pattern: /<password>([^\s<]{4,256})<\/password>/gi },
  { rule: "bearer-token", what: "a bearer token", pattern: /\bbearer {1,3}((?=[\w.~+/-]{0,64}\d)[\w.~+/-]{16,})/gi },
];

export const INTERNAL_ADDRESS =
  /(?<![\w.])(?:(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01])|169\.254)\.\d{1,3}\.\d{1,3}(?!\.?\d)|f[cd][0-9a-f]{2}:[0-9a-f]{0,4}:[0-9a-f:]+)/gi;
