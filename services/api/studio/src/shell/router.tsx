import { ModalsProvider } from "@mantine/modals";
import { MapPinOff } from "lucide-react";
import { createBrowserRouter, Outlet, useRouteError } from "react-router";
import { SignIn } from "@/auth/SignIn";
import { pages } from "@/pages";
import { Page } from "@/ui/Page";
import { Empty, Failed, Loading } from "@/ui/states";
import { Shell } from "./Shell";

function Crashed() {
  return <Failed error={useRouteError()} retry={() => location.reload()} />;
}

const notFound = (
  <Page title="Not found">
    <Empty icon={MapPinOff} title="There is no page at this address" />
  </Page>
);

const registered = pages.map((page) => ({
  path: page.path,
  handle: page,
  errorElement: <Crashed />,
  lazy: async () => ({ Component: (await page.load()).default }),
}));

export const router = createBrowserRouter([
  {
    element: (
      <ModalsProvider>
        <Outlet />
      </ModalsProvider>
    ),
    errorElement: <Crashed />,
    hydrateFallbackElement: <Loading />,
    children: [
      { path: "/sign-in", element: <SignIn /> },
      { element: <Shell />, children: [...registered, { path: "*", element: notFound }] },
    ],
  },
]);
