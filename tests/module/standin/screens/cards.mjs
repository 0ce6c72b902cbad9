import { escapeHTML } from "../core/utils.mjs";

/** The content of a usage card, with the classes and actions that dnd5e's has. */
export function activityCard({ item, buttons }) {
  const draw = ({ label, dataset }) =>
    `<button type="button" data-action="${dataset.action}"${dataset.dc ? ` data-dc="${dataset.dc}"` : ""}><span>${label}</span></button>`;
  return `<div class="chat-card activation-card"><section class="card-header description collapsible">
    <header class="summary"><div class="name-stacked"><span class="title">${escapeHTML(item.name)}</span></div></header>
    </section>${buttons?.length ? `<div class="card-buttons">${buttons.map(draw).join("")}</div>` : ""}</div>`;
}
