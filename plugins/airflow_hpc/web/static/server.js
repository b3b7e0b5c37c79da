export const root = document.documentElement.dataset.root;

export async function ask(address, options = {}) {
  let reply;
  try {
    reply = await fetch(address, { ...options, signal: AbortSignal.timeout(60_000) });
  } catch {
    throw new Error("The API server does not answer.");
  }
  if (reply.status === 401) throw new Error("Your session has ended. Reload Airflow to log in again.");
  return reply;
}

// With a body it is a POST. An answer that has a `detail` is an error.
export async function api(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await ask(root + path, body && post);
  const answer = await reply.json().catch(() => ({ detail: `The API server answered ${reply.status}.` }));
  if (answer.detail) throw new Error(answer.detail);
  return answer;
}
