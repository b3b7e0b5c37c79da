// Follows Airflow's light or dark mode. It runs before the first paint, so that no view flashes white.
{
  const airflow = window.frameElement?.ownerDocument.documentElement;
  const follow = () => {
    const stored = localStorage.getItem("theme");
    const mode = ["dark", "light"].find((name) => (airflow ? airflow.classList.contains(name) : stored === name));
    document.documentElement.style.colorScheme = mode ?? "light dark";
  };
  follow();
  document.documentElement.classList.toggle("framed", Boolean(airflow));
  if (airflow) {
    const observer = new MutationObserver(follow);
    observer.observe(airflow, { attributeFilter: ["class"] });
    addEventListener("pagehide", () => observer.disconnect());
  }
}
