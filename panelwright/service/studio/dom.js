// Views are functions from the state to trees of `h(...)`, and `patch` makes the page match. Strings only ever become
// text nodes or attribute values, so nothing that a user or a model wrote can turn into markup.

const SVG = "http://www.w3.org/2000/svg";
const LIVE = new Set(["value", "checked"]);

/** `tag` may carry classes, as in "button.primary". `key` keeps an element's identity, and `ref` is given it once. */
export function h(tag, props, ...children) {
  const [name, ...classes] = tag.split(".");
  const all = [...classes, props?.class].filter(Boolean).join(" ");
  return { name, props: { ...props, class: all || null }, children: flat(children) };
}

function flat(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (typeof child === "object" ? child : { name: "#text", props: {}, text: String(child) }));
}

function set(element, name, value) {
  if (name.startsWith("on")) element[name] = value ?? null;
  else if (name === "style") element.style.cssText = value ?? "";
  else if (LIVE.has(name)) element[name] = value ?? "";
  else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
  else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
}

function update(element, node) {
  const old = element.node?.props ?? {};
  // What someone is typing is theirs until they leave the field.
  const typing = element === document.activeElement && element.matches("textarea, input[type=text]");
  if (typing) node.props.value = old.value;
  element.node = node;
  if (node.name === "#text") {
    if (element.data !== node.text) element.data = node.text;
    return;
  }
  patch(element, node.children);
  for (const name of new Set([...Object.keys(old), ...Object.keys(node.props)])) {
    if (name !== "key" && name !== "ref" && old[name] !== node.props[name]) set(element, name, node.props[name]);
  }
}

function create(parent, { name }) {
  if (name === "#text") return document.createTextNode("");
  const drawn = name === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, name) : document.createElement(name);
}

const identity = ({ name, props }) => `${name} ${props.key ?? props.class?.split(" ")[0] ?? ""}`;

export function patch(parent, children) {
  const spare = Map.groupBy(parent.childNodes, (element) => identity(element.node));
  const wanted = flat(children).map((node) => [spare.get(identity(node))?.shift() ?? create(parent, node), node]);
  for (const element of [...spare.values()].flat()) element.remove();
  let place = parent.firstChild;
  for (const [element, node] of wanted) {
    const fresh = !element.node;
    if (element === place) place = place.nextSibling;
    else parent.insertBefore(element, place);
    update(element, node);
    if (fresh) node.props.ref?.(element);
  }
}
