/** The Balance lab tab: adventuring days played through the table's rules. */

/** @import { Progress, Report, Simulated } from "../types/protocol.js" */
/** @import { NamedDraft, Tab } from "./tab.mjs" */

import { button, div, el, fill, problemLine } from "../views/dom.mjs";
import { t } from "../views/text.mjs";
import { experimentForm } from "./lab-form.mjs";
import { ReportView } from "./lab-report.mjs";
import { emptyState } from "./parts.mjs";
import { unsavedEdits } from "./rules/unsaved.mjs";

/** @type {Tab} */
export const labTab = {
  id: "lab",
  icon: "scales",
  label: () => t("Balance lab"),
  mount(container, { table }) {
    let latest = 0;
    const problem = problemLine();
    const bar = el("progress", { "aria-label": t("Days played") });
    const count = el("span", { class: "lw-hint" });
    const status = el("p", { class: "lw-hint", role: "status" });
    const start = button(t("Play the days"), "simulate", () => form.node.requestSubmit(), { class: "lw-primary" });
    const running = el("div", { class: "lw-lab-running", hidden: true }, bar, count, button(t("Stop"), "stop", stop));
    const advice = t("Pick a caster and see what a day of magic costs them, in each system or under your house rules.");
    const results = div("lw-lab-results", emptyState(t("Nothing played yet"), advice));
    const unsaved = el(
      "p",
      { class: "lw-warning" },
      t("The lab plays the saved house rules, not your unsaved changes."),
    );
    /** @type {NamedDraft | undefined} */
    let draft;
    const ofDraft = el("p", { class: "lw-warning" });
    const form = experimentForm(table, run, [unsaved, ofDraft, start, running, problem.node, status]);

    /** @param {Pick<Progress, "done" | "total">} progress */
    function showProgress({ done, total }) {
      if (total) Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute("value");
      const numbers = { done: done.toLocaleString(), total: total.toLocaleString() };
      count.textContent = total ? t("{done} of {total} days", numbers) : t("Waiting for the lab…");
    }

    /** @param {boolean} busy */
    function showBusy(busy) {
      if (!busy && running.contains(running.ownerDocument.activeElement)) start.focus();
      running.hidden = !busy;
      results.setAttribute("aria-busy", String(busy));
      results.classList.toggle("lw-lab-outdated", busy);
    }

    async function run() {
      const turn = ++latest;
      problem.show();
      status.textContent = "";
      /** @type {ReportView | undefined} */
      let view;
      /** @param {Report} report */
      const showReport = (report) => {
        if (view) return view.show(report);
        fill(results, (view = new ReportView(report)).nodes);
        results.classList.remove("lw-lab-outdated");
        results.firstElementChild?.scrollIntoView({ block: "nearest" });
      };
      /** @param {Progress} part */
      const onPart = (part) => {
        if (turn !== latest) return;
        showProgress(part);
        if (part.report) showReport(part.report);
      };
      try {
        const asking = form.read(draft?.system);
        showProgress({ done: 0, total: 0 });
        showBusy(true);
        /** @type {Simulated} */
        const { report } = await table.request(asking, { onPart });
        if (turn !== latest) return;
        showReport(report);
        status.textContent = t("The results are ready.");
      } catch (error) {
        if (turn !== latest) return;
        problem.show(error);
      }
      showBusy(false);
    }

    function stop() {
      latest++;
      showBusy(false);
      status.textContent = t("The experiment was stopped.");
      return problem.attempt(() => table.request({ type: "simulate" }));
    }

    container.append(div("lw-lab", form.node, results));
    return {
      onShow(sent) {
        draft = sent;
        unsaved.hidden = !unsavedEdits(table).size;
        ofDraft.hidden = !draft;
        ofDraft.textContent = t("Until you leave this tab, it also plays your draft of {name}.", {
          name: draft?.name ?? "",
        });
        if (draft) start.click();
      },
    };
  },
};
