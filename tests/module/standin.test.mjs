// The stand-in's own tests. They pass with and without DND5E_SYSTEM, which is what keeps the imitation honest.
import "./standin/checks/documents.mjs";
import "./standin/checks/tabs.mjs";
import "./standin/checks/deprecations.mjs";
import "./standin/checks/screens.mjs";
import "./standin/checks/actors.mjs";
import "./standin/checks/casting.mjs";
import "./standin/checks/rolls.mjs";
import "./standin/checks/usage-dialog.mjs";
import "./standin/checks/damage-and-rests.mjs";
import "./standin/checks/browser.mjs";
