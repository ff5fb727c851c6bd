// Makes elements. Strings become text nodes, so nothing that a user wrote is ever read as markup.

type Child = Node | string | false | undefined;
type Tags = HTMLElementTagNameMap;

export function element<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]> = {},
  ...children: Child[]
): Tags[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => !!child));
}

export function box(className: string, ...children: Child[]): HTMLDivElement {
  return element("div", { className }, ...children);
}

export function note(text: string): HTMLElement {
  return element("p", { className: "note" }, text);
}

export function button(text: string, onclick: () => void, properties: Partial<HTMLButtonElement> = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
}

/** A button that flows with the text around it. */
export function link(text: string, follow: () => void): HTMLAnchorElement {
  const onclick = (event: Event) => {
    event.preventDefault();
    follow();
  };
  return element("a", { href: "#", onclick }, text);
}

export function labelled(text: string, control: HTMLElement): HTMLLabelElement {
  return element("label", {}, text, control);
}

export function menu(choices: string[], chosen: number, choose: (index: number) => void): HTMLSelectElement {
  const made = element("select", {}, ...choices.map((choice) => element("option", {}, choice)));
  made.selectedIndex = chosen;
  made.onchange = () => choose(made.selectedIndex);
  return made;
}

export function toggle(text: string, checked: boolean, change: (checked: boolean) => void): HTMLLabelElement {
  const input = element("input", {
    type: "checkbox",
    checked,
    name: text,
    onchange: () => change(input.checked),
  });
  return element("label", {}, input, text);
}

export function swatch(color: string, text: string): HTMLElement {
  const mark = element("i");
  mark.style.background = color;
  return element("span", { className: "swatch" }, mark, text);
}
