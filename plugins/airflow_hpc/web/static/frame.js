// Living in Airflow's frame: its address, its login and its other pages.

const outer = window.frameElement?.ownerDocument ?? document;
const { root, airflow } = document.documentElement.dataset;
const PLACE = "#hpc=";
// Airflow keeps the address of the frame in its navigation, and not of one in a tab.
const isInTab = outer !== document && !outer.location.pathname.startsWith(`${airflow}plugin/`);

// The frame may not navigate the window around it, but a link in that window may.
export function openInAirflow(href) {
  Object.assign(outer.createElement("a"), { href }).click();
}

export function logIn() {
  const { pathname, search, hash } = outer.location;
  openInAirflow(`${airflow}api/v2/auth/login?next=${encodeURIComponent(pathname + search + hash)}`);
}

// So that a reload, a login or a shared link comes back to this view.
export function keepPlace() {
  if (isInTab) {
    const { history, location: around } = outer.defaultView;
    const place = PLACE + encodeURIComponent(location.pathname + location.search);
    history.replaceState(history.state, "", around.pathname + around.search + place);
  } else {
    window.frameElement?.dispatchEvent(new Event("load"));
  }
}

export function returnToPlace() {
  if (!isInTab) return;
  const { dataset } = window.frameElement;
  const { hash } = outer.location;
  const place = hash.startsWith(PLACE) ? new URL(decodeURIComponent(hash.slice(PLACE.length)), location.href) : null;
  const isOurs = place?.origin === location.origin && place.pathname.startsWith(root);
  const isNew = !dataset.hpcSeen;
  dataset.hpcSeen = "yes";
  if (isNew && isOurs && place.href !== location.href) location.replace(place);
  else keepPlace();
}
