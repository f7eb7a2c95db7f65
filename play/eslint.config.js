import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["play/page/*.js", "play/web/site/*.js", "python/spider_gym/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["play/web/site/offline.js"], languageOptions: { globals: globals.serviceworker } },
  { files: ["play/browser-tests/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
