import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const nonce =
  document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: { light: 8, dark: 8 },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.125rem" },
  headings: { fontWeight: "600" },
  colors: {
    dark: [
      "#e4e5e9",
      "#c3c5cc",
      "#a0a3ad",
      "#7d808b",
      "#34363e",
      "#2a2c33",
      "#202228",
      "#17181c",
      "#121316",
      "#0c0d0f",
    ],
  },
  components: {
    Badge: { defaultProps: { variant: "light", tt: "none", fw: 600 } },
    Button: { defaultProps: { size: "xs", fz: "sm", fw: 500 } },
    Drawer: { defaultProps: { position: "right", closeButtonProps: { "aria-label": "Close" } } },
    DrawerHeader: { defaultProps: { role: "none" } },
    Menu: { defaultProps: { shadow: "md", withInitialFocusPlaceholder: false } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    ModalHeader: { defaultProps: { role: "none" } },
    ModalTitle: { defaultProps: { fw: 600, fz: "lg" } },
    Tooltip: { defaultProps: { openDelay: 400, fz: "xs" } },
  },
});

const TINTED = ["red", "orange", "yellow", "green", "teal", "cyan", "blue", "violet", "grape"];

/** Mantine's own muted and tinted text is too faint for WCAG AA. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5f6672",
    "--mantine-color-placeholder": "#6b7280",
    "--mantine-color-error": "var(--mantine-color-red-9)",
    "--surface": "#f8f9fb",
    "--line": "#e3e5ea",
    ...Object.fromEntries(
      TINTED.flatMap((name) => {
        const darker = `color-mix(in srgb, var(--mantine-color-${name}-9) 65%, black)`;
        return ["light-color", "text"].map((use) => [`--mantine-color-${name}-${use}`, darker]);
      }),
    ),
  },
  dark: {
    "--mantine-color-placeholder": "#8f939e",
    "--mantine-color-error": "var(--mantine-color-red-4)",
    "--mantine-color-anchor": "var(--mantine-color-indigo-3)",
    "--surface": "var(--mantine-color-dark-8)",
    "--line": "var(--mantine-color-dark-5)",
    "--mantine-color-gray-light": "var(--mantine-color-dark-5)",
    "--mantine-color-gray-light-hover": "var(--mantine-color-dark-4)",
    ...Object.fromEntries(
      [...TINTED, "indigo"].map((name) => [
        `--mantine-color-${name}-light`,
        `color-mix(in srgb, var(--mantine-color-${name}-6) 22%, var(--mantine-color-dark-7))`,
      ]),
    ),
  },
});
