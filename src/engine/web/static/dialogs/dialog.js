// What every dialog does: it closes once its action has worked, and otherwise stays and says why.
import { byId, capitalised, element } from "../dom.js";
import { messageOf } from "../server/api.js";

export class Dialog {
  /** @param {string} name */
  constructor(name) {
    this.dialog = byId(`${name}-dialog`, HTMLDialogElement);
    this.form = byId(`${name}-form`, HTMLFormElement);
    this.error = byId(`${name}-error`);
    this.form.querySelector("[data-close]")?.addEventListener("click", () => this.dialog.close());
  }

  /** @param {Action} onSubmit */
  show(onSubmit) {
    this.error.textContent = "";
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.attempt(onSubmit);
    };
    this.dialog.showModal();
  }

  /** @param {Action} action */
  async attempt(action) {
    if (this.form.ariaBusy === "true") return;
    [this.form.ariaBusy, this.error.textContent] = ["true", ""];
    try {
      await action();
      this.dialog.close();
    } catch (error) {
      this.explain(error);
    } finally {
      this.form.ariaBusy = "false";
    }
  }

  /** With its fields as they were left. @param {unknown} error */
  explain(error) {
    if (!this.dialog.open) this.dialog.showModal();
    this.error.textContent = capitalised(messageOf(error));
  }
}

/** @param {string} id of a fieldset @param {string} name @param {string[][]} options each a value and its label */
export function addOptions(id, name, options) {
  byId(id).append(
    ...options.map(([value, label]) => element("label", {}, element("input", { type: "radio", name, value }), label)),
  );
}
