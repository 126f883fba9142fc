import * as vscode from "vscode";
import { LanguageClient, RequestType, TextDocumentPositionParams } from "vscode-languageclient/node";

const LOWERED = new RequestType<TextDocumentPositionParams, { function: string } | null, void>("lowerdb/lowered");
/** The server refuses the tokens of more text at once. VS Code then asks for those of the window. */
const MAX_TOKEN_BYTES = 4 << 20;

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
    vscode.commands.registerCommand("lowerdb.showLowered", showLowered),
    vscode.commands.registerCommand("lowerdb.restart", restart),
    vscode.workspace.onDidChangeConfiguration(async (change): Promise<void> => {
      if (change.affectsConfiguration("lowerdb.path")) {
        await restart();
      } else if (change.affectsConfiguration("lowerdb") && client?.isRunning()) {
        // The server then asks for them.
        await client.sendNotification("workspace/didChangeConfiguration", { settings: null });
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}

async function restart(): Promise<void> {
  await deactivate();
  const command = vscode.workspace.getConfiguration("lowerdb").get("path", "lowerdb");
  client = new LanguageClient(
    "lowerdb",
    { command, args: ["lsp"] },
    {
      documentSelector: [{ language: "llvm" }],
      middleware: {
        provideDocumentSemanticTokens(document, token, next): vscode.ProviderResult<vscode.SemanticTokens> {
          if (Buffer.byteLength(document.getText()) > MAX_TOKEN_BYTES) {
            throw new vscode.CancellationError();
          }
          return next(document, token);
        },
      },
    },
  );
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install lowerdb, or set lowerdb.path.`);
  }
}

async function showLowered(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!client?.isRunning() || editor?.document.languageId !== "llvm") {
    return;
  }
  const at = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
  const lowered = await client.sendRequest(LOWERED, at);
  if (lowered) {
    await vscode.commands.executeCommand("lowerdb.openLowered", at.textDocument.uri, lowered.function);
  } else {
    void vscode.window.showInformationMessage("Put the cursor in a function first.");
  }
}
