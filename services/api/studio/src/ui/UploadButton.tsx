import { FileButton, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useRef } from "react";
import { api, upload } from "@/api/client";
import { when } from "./format";
import { IconButton } from "./IconButton";

/** Stores a file, and hands over the address that an input takes. */
export function UploadButton({ onStored }: { onStored: (uri: string) => void }) {
  const forget = useRef<() => void>(null);
  const uploading = useMutation({
    mutationFn: upload,
    onSuccess: (uri) => onStored(uri),
    onSettled: () => forget.current?.(), // or the same file, once corrected, would be ignored
  });
  return (
    <FileButton
      resetRef={forget}
      onChange={(file) => file && uploading.mutate(file)}
      inputProps={{ "aria-label": "File to upload" }}
    >
      {(props) => (
        <IconButton label="Upload a file" icon={Upload} loading={uploading.isPending} {...props} />
      )}
    </FileButton>
  );
}

/** Which file an input's address stands for, if it is an upload's. */
export function UploadName({ uri }: { uri: unknown }) {
  const upload_id = /^s3:.*\/(a_\d+)$/.exec(String(uri))?.[1] ?? "";
  const params = { path: { upload_id } };
  const options = { enabled: !!upload_id, retry: false };
  const { data } = api.useQuery("get", "/v1/uploads/{upload_id}", { params }, options);
  return (
    data && (
      <Text size="xs" c="dimmed" truncate>
        {data.filename}, uploaded {when(data.created_at)}
      </Text>
    )
  );
}
