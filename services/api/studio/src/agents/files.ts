import { body, http, refresh, type Schemas } from "@/api/client";
import { saveFile } from "@/ui/saveFile";
import { messageOf, toast, toastError } from "@/ui/toast";

/** Each file becomes an agent, or is refused with its reason. JSON is YAML too. */
export async function importAgents(files: File[], folder_id?: string): Promise<void> {
  for (const file of files) {
    try {
      const utf8 = new TextDecoder("utf-8", { fatal: true });
      const definition = { yaml_definition: utf8.decode(await file.arrayBuffer()) };
      const saving = http.POST("/v1/agents", {
        params: { query: { folder_id } },
        body: definition,
      });
      const { title, warnings } = await body(saving);
      toast([`${title} is imported.`, ...warnings.map(({ message }) => message)].join("\n"));
    } catch (error) {
      toastError(`${file.name}: ${messageOf(error)}`);
    }
  }
  await refresh("/v1");
}

export async function exportAgent(path: Schemas["AgentView"]): Promise<void> {
  const [{ stringify }, definition] = await Promise.all([
    import("yaml"),
    body(http.GET("/v1/agents/{agent_id}/definition", { params: { path } })),
  ]);
  saveFile(`${path.title}.yaml`, stringify(definition, { version: "1.1" }));
}
