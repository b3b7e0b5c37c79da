import { logIn } from "./frame.js";

export const { root, airflow } = document.documentElement.dataset;

// Airflow answers 403 to a token that it did not sign, as after a restart with a new secret.
const isLoggedOut = async (reply) =>
  reply.status === 401 || (reply.status === 403 && (await reply.clone().text()).includes('"Invalid JWT token"'));

export async function ask(address, options = {}) {
  let reply;
  try {
    reply = await fetch(address, { ...options, signal: AbortSignal.timeout(60_000) });
  } catch {
    throw new Error("The API server does not answer.");
  }
  if (await isLoggedOut(reply)) {
    logIn();
    throw new Error("Your session has ended, so Airflow's login is opening.");
  }
  return reply;
}

// With a body it is a POST. An answer that has a `detail` is an error.
async function askForJson(address, body) {
  const headers = { Accept: "application/json", "Content-Type": "application/json" };
  const reply = await ask(address, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  const answer = await reply.json().catch(() => ({ detail: `The API server answered ${reply.status}.` }));
  if (answer.detail) throw new Error(typeof answer.detail === "string" ? answer.detail : JSON.stringify(answer.detail));
  return answer;
}

export const api = (path, body) => askForJson(root + path, body);
export const airflowApi = (path, body) => askForJson(`${airflow}api/v2/${path}`, body);
