const { recommended } = require("@eslint/js").configs;

const globals = { process: "readonly", Buffer: "readonly", __dirname: "readonly" };

module.exports = [recommended, { languageOptions: { sourceType: "commonjs", globals } }];
