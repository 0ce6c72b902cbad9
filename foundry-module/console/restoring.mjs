/** The list of backups, and restoring a table from one of them or from a file. */

/** @import { Key } from "../client/errands.mjs" */
/** @import { Backup, BackupList, TableCopy, TableSummary } from "../types/protocol.js" */

import { offerRestore, runErrand } from "../client/errands.mjs";
import { dialogBody, formHead, labelled, moment, select, textList } from "../views/controls.mjs";
import { button, buttonRow, el, fill, hint, problemLine } from "../views/dom.mjs";
import { t, words } from "../views/text.mjs";
import { openDialog } from "./dialogs.mjs";
import { box, described, fileButton } from "./parts.mjs";

/** @param {TableSummary} table */
export function extentOf({ rulings, played }) {
  if (!played) return t("{rulings} ruling(s)", { rulings });
  return [t("{rulings} ruling(s), last played", { rulings }), " ", moment(played)];
}

/**
 * @param {() => Key} key A table's, or the owner's.
 * @param {() => unknown} onRestored
 * @returns {{node: HTMLElement, refresh: () => Promise<void>}}
 */
export function backupsBox(key, onRestored) {
  const problem = problemLine();
  const status = el("p", { class: "lw-hint", role: "status" });
  const about = hint();
  const failing = el("p", { class: "lw-warning", hidden: true }, t("The latest daily backup failed."), " ");
  const cause = failing.appendChild(el("span"));
  const list = el("ul", { class: "lw-lines lw-backups" });

  /** @param {string | File} source */
  async function restore(source) {
    status.textContent = t("Reading and checking it…");
    const offer = await problem.attempt(() => offerRestore(key(), source));
    status.textContent = "";
    if (!offer) return;
    await confirmRestore(node, offer.tables, async ({ id, name }) => {
      await offer.choose(id);
      status.textContent = t("Restored {name}.", { name });
      await Promise.all([refresh(), onRestored()]);
    });
    offer.close();
  }

  /** @param {Backup} backup */
  const line = ({ name, at, reason, rulings }) =>
    el(
      "li",
      { class: "lw-line", "data-key": name },
      described(moment(at), [words(reason), " · ", t("{rulings} ruling(s)", { rulings })]),
      button(t("Restore…"), "restore", () => restore(name)),
    );

  async function refresh() {
    const { url, token } = key();
    /** @type {BackupList | undefined} */
    const listed = await problem.attempt(() => runErrand(url, { type: "listbackups", token }));
    if (!listed) return;
    about.textContent = listed.kept
      ? t("The server makes a checked backup once a day if anything was played, and keeps the latest {kept}.", {
          kept: listed.kept,
        })
      : t("This server was started with its daily backups off.");
    failing.hidden = !listed.problem;
    cause.textContent = words(listed.problem);
    fill(list, listed.backups.map(line));
  }

  const fromFile = fileButton(t("Restore from a file…"), "restore-file", ".sqlite", restore);
  const node = box(t("Backups"), about, failing, buttonRow(fromFile), problem.node, status, list);
  return { node, refresh };
}

/**
 * @param {HTMLElement} near
 * @param {TableCopy[]} copies
 * @param {(table: TableSummary) => Promise<void>} restore
 */
function confirmRestore(near, copies, restore) {
  return openDialog(near, (dialog, close) => {
    const problem = problemLine();
    const preview = el("div", { class: "lw-lines" });
    const names = copies.map(({ held }) => /** @type {[string, string]} */ ([held.id, held.name]));
    const which = select("table", names, names[0][0], show);
    const chosen = () => copies[which.selectedIndex];
    const cancel = button(t("Cancel"), "cancel", close);
    const go = () =>
      problem.attempt(async () => {
        // From here on the server goes ahead, whatever becomes of this dialog.
        which.disabled = cancel.disabled = true;
        await restore(chosen().held).finally(() => ((cancel.disabled = false), (yes.disabled = true)));
        close();
      });
    const yes = button(t("Restore"), "confirm", go, { class: "lw-primary" });
    dialog.addEventListener("cancel", (event) => cancel.disabled && event.preventDefault());

    function show() {
      fill(preview, consequences(chosen()));
      yes.disabled = Boolean(chosen().problem);
    }

    const title = copies.length > 1 ? t("Restore a table") : t("Restore {name}", { name: copies[0].held.name });
    const body = [formHead(title), copies.length > 1 && labelled(t("Table"), which), preview];
    dialog.append(dialogBody(body, [problem.node, cancel, yes], title));
    show();
    cancel.focus();
  });
}

/** @param {TableCopy} copy */
function consequences({ held, present, losses, problem }) {
  const outcome = present
    ? t(
        "The table as it is now is kept among the backups, so you can undo this. Foundry's world is not changed: if the two now disagree, Leywarden asks you there whether to go on with the ledger.",
      )
    : t("It is added to this server. Then give its world a code, under Set up in Foundry.");
  return [
    present && described(t("Now"), extentOf(present)),
    described(t("After the restore"), extentOf(held)),
    losses.length > 0 && el("div", { class: "lw-warning" }, t("The file is damaged."), textList(losses)),
    problem ? el("p", { class: "lw-problem" }, words(problem)) : el("p", null, outcome),
  ];
}
