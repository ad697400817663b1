const vscode = require("vscode");

const TYPE = "vkprintf";
/** For F5 with no launch.json. */
const OPEN_FILE = { type: TYPE, request: "launch", name: "Debug this shader", program: "${file}", stopOnEntry: true };

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  const program = () => vscode.workspace.getConfiguration(TYPE).get("path", "vkprintf");
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(program(), ["debug"]),
    }),
    vscode.debug.registerDebugConfigurationProvider(TYPE, {
      resolveDebugConfiguration: (folder, given) => ({
        cwd: folder?.uri.fsPath,
        ...(given.request ? given : OPEN_FILE),
      }),
    }),
  );
};
