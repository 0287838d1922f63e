// The form that pauses, resumes and resizes a pool.

const doneText = { pause: "Paused: no task starts until the pool is resumed.", resume: "Resumed.", resize: "Resized." };

class Controls {
  // send posts a form's fields, and fails with the server's words if they are refused.
  constructor(card, name, send) {
    this.form = card.querySelector(".controls");
    this.answer = card.querySelector(".answer");
    this.send = (fields) => send({ pool: name, ...fields });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.resize();
    });
    for (const button of this.form.querySelectorAll(".pausing button")) {
      button.addEventListener("click", () => this.act(button.value));
    }
  }

  show(pool) {
    this.form.hidden = !pool.control || pool.stats.state !== "running";
    setChildren(this.form.querySelector(".sizes"), "label", pool.resizable ?? [], (label, key) => {
      if (label.control?.name !== key) {
        label.replaceChildren(key, Object.assign(document.createElement("input"), { name: key, autocomplete: "off" }));
      }
      // A field follows the pool, except while it holds an edit.
      const input = label.control;
      const current = String(pool.settings[key]);
      if (!isEdited(input) && input.value !== current) input.value = current;
      input.defaultValue = current;
    });
  }

  // resize sends only the edited sizes, so that it cannot undo another operator's change to the rest.
  async resize() {
    const edited = [...this.form.querySelectorAll("input")].filter(isEdited);
    if (edited.length === 0) {
      this.say("Change a size first.", false);
      return;
    }
    const done = await this.act("resize", Object.fromEntries(edited.map((input) => [input.name, input.value])));
    if (done) edited.forEach((input) => (input.defaultValue = input.value));
  }

  async act(action, fields) {
    try {
      await this.send({ action, ...fields });
    } catch (error) {
      this.say(error.message, true);
      return false;
    }
    this.say(`${new Date().toLocaleTimeString()} · ${doneText[action]}`, false);
    return true;
  }

  say(text, refused) {
    setText(this.answer, text);
    this.answer.classList.toggle("refused", refused);
  }
}

const isEdited = (input) => input.value !== input.defaultValue;

