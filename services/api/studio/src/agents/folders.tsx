import { NativeSelect, TextInput } from "@mantine/core";
import { http, type Schemas } from "@/api/client";
import { confirm } from "@/ui/confirm";
import { change, openForm } from "@/ui/Form";

type Folder = Schemas["FolderView"];

export function folderChoices(folders: Folder[], none: string) {
  const named = folders.map((folder) => ({ value: folder.folder_id, label: folder.title }));
  return [{ value: "", label: none }, ...named];
}

export function nameFolder(path?: Folder): void {
  const field = <TextInput label="Name" name="title" defaultValue={path?.title} required />;
  openForm(path ? "Rename the folder" : "New folder", "Save", field, ({ title }) =>
    path
      ? http.PUT("/v1/folders/{folder_id}", { params: { path }, body: { title } })
      : http.POST("/v1/folders", { body: { title } }),
  );
}

export function deleteFolder(path: Folder, after: () => void): void {
  confirm(`Delete ${path.title}?`, "Its agents stay, in no folder.", "Delete", () =>
    change(http.DELETE("/v1/folders/{folder_id}", { params: { path } }).then(after)),
  );
}

export function moveToFolder(path: Schemas["AgentView"], folders: Folder[]): void {
  const field = (
    <NativeSelect
      label="Folder"
      name="folder"
      defaultValue={path.folder_id ?? ""}
      data={folderChoices(folders, "No folder")}
    />
  );
  openForm(`Move ${path.title}`, "Move", field, ({ folder }) =>
    http.PUT("/v1/agents/{agent_id}/folder", {
      params: { path },
      body: { folder_id: folder || null },
    }),
  );
}
