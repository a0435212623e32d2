import { FileButton } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { upload } from "@/api/client";
import { IconButton } from "./IconButton";

/** Stores a file, and hands over the address that an input takes. */
export function UploadButton({ onStored }: { onStored: (uri: string) => void }) {
  const uploading = useMutation({ mutationFn: upload, onSuccess: (uri) => onStored(uri) });
  return (
    <FileButton
      onChange={(file) => file && uploading.mutate(file)}
      inputProps={{ "aria-label": "File to upload" }}
    >
      {(props) => (
        <IconButton label="Upload a file" icon={Upload} loading={uploading.isPending} {...props} />
      )}
    </FileButton>
  );
}
