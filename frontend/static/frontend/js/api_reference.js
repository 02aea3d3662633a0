// Swagger UI leaves some controls unnamed or out of the keyboard's reach, and has no option for it.

const NAMES = {
  ".body-param__text": "Request body",
  ".close-modal": "Close",
};

function mend() {
  const all = (selector) => document.querySelectorAll(selector);
  for (const [selector, name] of Object.entries(NAMES)) {
    all(`${selector}:not([aria-label])`).forEach((control) => (control.ariaLabel = name));
  }
  for (const field of all("tr:is([data-property-name], [data-param-name]) :is(input, select, textarea):not([aria-label])")) {
    const { propertyName, paramName } = field.closest("tr").dataset;
    field.ariaLabel = propertyName ?? paramName;
  }
  all("pre.microlight:not([tabindex])").forEach((code) => (code.tabIndex = 0));
  // A link inside a button. The button puts the same address in the location bar.
  all(".opblock-summary-control a[href]").forEach((link) => link.removeAttribute("href"));
}

new MutationObserver(mend).observe(document.body, { childList: true, subtree: true });
mend();
