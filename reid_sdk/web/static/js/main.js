// Starts the page. Each part listens for changes of state, and draws itself.

import { collected } from "./collected.js";
import { startCollection } from "./collection.js";
import { startCoverage } from "./coverage.js";
import { startDescription } from "./description.js";
import { startDetail } from "./detail.js";
import { byId } from "./dom.js";
import { startFilters } from "./filters.js";
import { loadGallery } from "./gallery.js";
import { attempt } from "./notices.js";
import { startPhotos } from "./photos.js";
import { startResults } from "./results.js";
import { dropForgotten, searchIfChanged } from "./search.js";
import { lookUp } from "./sightings.js";
import { announce, onChange, state } from "./state.js";
import { loadDecisions } from "./verdicts.js";

const form = byId("form", HTMLFormElement);
let wasSubmittedEarly = false;
form.onsubmit = (event) => {
  event.preventDefault();
  wasSubmittedEarly = true;
};
if (!location.search) byId("text").focus();

attempt(async () => {
  await Promise.all([loadGallery(), loadDecisions()]);
  await Promise.all([dropForgotten(), lookUp([...collected(), state.open, state.sighting].filter(Boolean))]);
  onChange(searchIfChanged);
  startDescription();
  startPhotos();
  startFilters();
  startResults();
  startCollection();
  startCoverage();
  startDetail();
  if (wasSubmittedEarly) form.requestSubmit();
  announce();
});
