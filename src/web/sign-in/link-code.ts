/** The code that this page was opened with. It leaves the address bar and the history before anything is drawn. */
export const linkCode = /^\/(sign-in|join)$/.test(location.pathname) ? location.hash.slice(1) : "";

if (linkCode) history.replaceState(null, "", location.pathname);
