// Says why a call to a Gradio handler failed. Gradio says nothing of a refusal, and after one lost request
// it ignores every control until a reload, which empties the form.

import { UNREACHABLE } from "./api.js";
import { find } from "./widget.js";

const FAILED = "The studio could not use what is in the form. If it holds a recording, remove that and add it again.";
const plainFetch = window.fetch;

async function callHandler(address, options) {
  const lost = () => new Response(JSON.stringify({ detail: UNREACHABLE }), { status: 503 });
  const response = await plainFetch(address, options).catch(lost);
  const answer = !response.ok && (await response.clone().json().catch(() => ({})));
  find("header")?.announce(answer && (typeof answer.detail === "string" ? answer.detail : FAILED));
  return response;
}

window.fetch = (address, options) => (String(address).includes("/gradio_api/run/") ? callHandler : plainFetch)(address, options);
