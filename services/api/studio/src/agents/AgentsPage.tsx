import { Badge, Button, FileButton, Group, NativeSelect } from "@mantine/core";
import { modals } from "@mantine/modals";
import { Workflow } from "lucide-react";
import { useRef } from "react";
import { Link, useNavigate } from "react-router";
import { useFolders } from "@/api/choices";
import { api, http, type Schemas } from "@/api/client";
import { useCan } from "@/auth/me";
import { ScheduleDialog } from "@/schedules/ScheduleDialog";
import { confirm } from "@/ui/confirm";
import { change } from "@/ui/Form";
import { when } from "@/ui/format";
import { Pager, SearchBox, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { ActionMenu, Inline, RowLink, Rows } from "@/ui/Rows";
import { Empty, Loaded } from "@/ui/states";
import { toastError } from "@/ui/toast";
import { exportAgent, importAgents } from "./files";
import { deleteFolder, folderChoices, moveToFolder, nameFolder } from "./folders";

type Agent = Schemas["AgentView"];

function remove(path: Agent) {
  confirm(`Delete ${path.title}?`, "Its schedules end. Its runs stay.", "Delete", () =>
    change(http.POST("/v1/agents/{agent_id}/delete", { params: { path } })),
  );
}

function schedule({ title, agent_id }: Agent) {
  modals.open({ title: `Schedule ${title}`, children: <ScheduleDialog agentId={agent_id} /> });
}

function Adding({ folderId }: { folderId?: string }) {
  const reset = useRef<() => void>(null);
  return (
    <>
      <FileButton
        multiple
        accept=".yaml,.yml,.json"
        resetRef={reset}
        inputProps={{ "aria-label": "Agent files" }}
        onChange={(files) => importAgents(files, folderId).then(() => reset.current?.())}
      >
        {(props) => (
          <Button variant="default" {...props}>
            Import
          </Button>
        )}
      </FileButton>
      <Button component={Link} to="/agents/new">
        New agent
      </Button>
    </>
  );
}

export default function AgentsPage() {
  const [listing, folders, canEdit, navigate] = [
    useListing(),
    useFolders(),
    useCan(),
    useNavigate(),
  ];
  const folder_id = listing.get("folder") ?? undefined;
  const folder = folders.find((each) => each.folder_id === folder_id);
  const query = { ...listing.paging, search_key: listing.search, folder_id };
  const agents = api.useQuery("get", "/v1/agents", { params: { query } }, steady);
  const empty = (
    <Empty icon={Workflow} title={listing.isNarrowed ? "No agent matches" : "No agents yet"}>
      An agent is a job of several steps. Describe one to the Copilot, or import a YAML or JSON
      file.
    </Empty>
  );
  return (
    <Page title="Agents" actions={canEdit && <Adding folderId={folder_id} />}>
      <Group gap="xs">
        <SearchBox listing={listing} label="Search agents" />
        <NativeSelect
          aria-label="Folder"
          value={folder_id ?? ""}
          data={folderChoices(folders, "All folders")}
          onChange={(event) => listing.set("folder", event.currentTarget.value)}
        />
        {canEdit && (
          <ActionMenu
            label="Folders"
            actions={{
              "New folder": () => nameFolder(),
              "Rename the folder": !!folder && (() => nameFolder(folder)),
              "Delete the folder":
                !!folder && (() => deleteFolder(folder, () => listing.set("folder", null))),
            }}
          />
        )}
      </Group>
      <Loaded query={agents} empty={empty}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(agent) => agent.agent_id}
            columns={{
              agent: (agent) => (
                <Inline>
                  <RowLink to={`/agents/${agent.agent_id}`}>{agent.title}</RowLink>
                  {agent.tags.map((tag) => (
                    <Badge key={tag} color="gray">
                      {tag}
                    </Badge>
                  ))}
                </Inline>
              ),
              folder: (agent) => folders.find((each) => each.folder_id === agent.folder_id)?.title,
              version: (agent) => agent.version,
              saved: (agent) => when(agent.modified_at),
            }}
            actions={(agent) => ({
              "Show its runs": () => navigate(`/runs?agent=${agent.agent_id}`),
              Schedule: canEdit && (() => schedule(agent)),
              "Move to a folder": canEdit && (() => moveToFolder(agent, folders)),
              Export: () => exportAgent(agent).catch(toastError),
              Delete: canEdit && (() => remove(agent)),
            })}
          />
        )}
      </Loaded>
      <Pager listing={listing} shown={agents.data?.length} />
    </Page>
  );
}
