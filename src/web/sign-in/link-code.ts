export const atTheDoor = /^\/(sign-in|join)$/.test(location.pathname);

/** The code that this page was opened with. It leaves the address bar and the history before anything is drawn. */
export const linkCode = atTheDoor ? location.hash.slice(1) : "";

if (linkCode) history.replaceState(null, "", location.pathname);

// A link pasted over the sign-in page changes only the fragment, which loads nothing.
if (atTheDoor) window.addEventListener("hashchange", () => location.reload());
