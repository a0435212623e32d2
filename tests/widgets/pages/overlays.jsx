import Swal from "sweetalert2";
import * as CookieConsent from "vanilla-cookieconsent";
import "vanilla-cookieconsent/dist/cookieconsent.css";

const consentModal = { title: "We use cookies", description: "To count visits.", acceptAllBtn: "Got it" };
if (document.querySelector("#sweetalert2")) Swal.fire({ title: "We use cookies", confirmButtonText: "Got it" });
else {
  CookieConsent.run({
    hideFromBots: false,
    disablePageInteraction: true,
    categories: { necessary: { enabled: true } },
    language: { default: "en", translations: { en: { consentModal, preferencesModal: { sections: [] } } } },
  });
}
