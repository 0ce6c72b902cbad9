import NodeWebSocket from "ws";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;

/** The `WebSocket` class of one tab. Its events pass the tab's gate, and its live instances are kept in `sockets`. */
export function createWebSocketClass({ gate, origin, sockets }) {
  class WebSocket {
    #listeners = [];
    readyState = STATES.CONNECTING;

    constructor(address, protocols) {
      const url = URL.canParse(address) ? new URL(address) : null;
      if (!/^(ws|http)s?:$/.test(url?.protocol)) throw new DOMException(`Invalid URL '${address}'`, "SyntaxError");
      if (origin.startsWith("https:") && url.protocol === "ws:" && !LOOPBACK.test(url.hostname)) {
        throw new DOMException(
          "An insecure WebSocket may not be opened from a page loaded over HTTPS",
          "SecurityError",
        );
      }
      this.url = url.href;
      if (gate.isShut) return;
      this.raw = new NodeWebSocket(url, protocols, { origin });
      sockets.add(this);
      this.raw.on("open", () => this.#emit({ type: "open" }, STATES.OPEN));
      this.raw.on("error", () => this.#emit({ type: "error" }));
      this.raw.on("message", (data, isBinary) => this.#emit({ type: "message", data: isBinary ? data : String(data) }));
      this.raw.on("close", (code, reason) => {
        sockets.delete(this);
        this.#emit({ type: "close", code, reason: String(reason), wasClean: code !== 1006 }, STATES.CLOSED);
      });
    }

    get bufferedAmount() {
      return this.raw?.bufferedAmount ?? 0;
    }

    #emit(details, state = STATES.CONNECTING) {
      gate.pass(() => {
        if (details.type === "message" && this.readyState !== STATES.OPEN) return;
        this.readyState = Math.max(this.readyState, state);
        const event = { ...details, target: this, currentTarget: this };
        this[`on${event.type}`]?.(event);
        for (const { type, listener, once, signal } of this.#listeners) {
          if (type !== event.type || signal?.aborted) continue;
          if (once) this.removeEventListener(type, listener);
          listener.call(this, event);
        }
      });
    }

    addEventListener(type, listener, { once, signal } = {}) {
      this.#listeners = [...this.#listeners, { type, listener, once, signal }];
    }

    removeEventListener(type, listener) {
      this.#listeners = this.#listeners.filter((entry) => entry.type !== type || entry.listener !== listener);
    }

    send(data) {
      if (this.readyState === STATES.CONNECTING) throw new DOMException("Still connecting", "InvalidStateError");
      if (!gate.isShut && this.raw.readyState === STATES.OPEN) this.raw.send(data);
    }

    close(code, reason) {
      if (code !== undefined && code !== 1000 && !(code >= 3000 && code < 5000)) {
        throw new DOMException(`The close code ${code} is reserved`, "InvalidAccessError");
      }
      this.readyState = Math.max(this.readyState, STATES.CLOSING);
      this.raw?.close(code, reason);
    }
  }
  Object.assign(WebSocket.prototype, STATES);
  return Object.assign(WebSocket, STATES);
}
