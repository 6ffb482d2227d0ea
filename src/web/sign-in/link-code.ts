const DOORS = /^\/(sign-in|join)$/;

export const atTheDoor = DOORS.test(location.pathname);

/** The code that this page was opened with. It leaves the address bar and the history before anything is drawn. */
export const linkCode = atTheDoor ? location.hash.slice(1) : "";

if (linkCode) history.replaceState(null, "", location.pathname + location.search);

// A link pasted over the sign-in page changes only the fragment, which loads nothing.
window.addEventListener("hashchange", () => DOORS.test(location.pathname) && location.reload());
