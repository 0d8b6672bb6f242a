// Puts Profscope's viewer into a page. Importing this also defines the element <prof-scope>.

import "./element.js";

export * from "./viewer.js";
