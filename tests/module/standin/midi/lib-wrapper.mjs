// libWrapper's order: wrappers before mixed ones, the latest first, and innermost whatever is assigned to the method.
const RANKS = ["WRAPPER", "MIXED"];
const chains = new Map();

function chainFor(path) {
  const keys = path.replace(/\['(.*?)'\]/g, ".$1").split(".");
  const name = keys.pop();
  const owner = keys.reduce((object, key) => object[key], globalThis);
  const chain = { wrappers: [], inner: owner[name] };
  function call(...args) {
    const { wrappers, inner } = chain;
    const from = (index) =>
      wrappers[index] ? (...given) => wrappers[index].run.call(this, from(index + 1), ...given) : inner.bind(this);
    return from(0)(...args);
  }
  Object.defineProperty(owner, name, {
    // Code that wraps by assignment reads the method first, and must not get itself back.
    get() {
      const { inner } = chain;
      return function (...args) {
        return (inner === chain.inner ? call : inner).apply(this, args);
      };
    },
    set(method) {
      if (this === owner) chain.inner = method;
      else Object.defineProperty(this, name, { value: method, configurable: true, writable: true });
    },
  });
  return chain;
}

export const libWrapper = {
  register(module, path, run, type) {
    if (!chains.has(path)) chains.set(path, chainFor(path));
    const { wrappers } = chains.get(path);
    if (wrappers.some((wrapper) => wrapper.module === module)) throw new Error(`${module} has already wrapped ${path}`);
    wrappers.unshift({ module, run, type });
    wrappers.sort((a, b) => RANKS.indexOf(a.type) - RANKS.indexOf(b.type));
  },
};
