import { Card, SimpleGrid, Text } from "@mantine/core";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { examples } from "./examples";

export default function Examples() {
  const navigate = useNavigate();
  const save = api.useMutation("post", "/v1/agents", {
    onSuccess: (agent) => navigate(`/agents/${agent.agent_id}`),
  });
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="sm">
      {examples.map(({ title, description, text }) => (
        <Card
          key={title}
          component="button"
          withBorder
          ta="left"
          padding="sm"
          style={{ cursor: "pointer" }}
          disabled={save.isPending}
          onClick={() => save.mutate({ body: { yaml_definition: text } })}
        >
          <Text size="sm" fw={600} span>
            {title}
          </Text>
          <Text size="xs" c="dimmed" lineClamp={2} span>
            {description}
          </Text>
        </Card>
      ))}
    </SimpleGrid>
  );
}
