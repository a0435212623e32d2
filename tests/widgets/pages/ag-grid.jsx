import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";

ModuleRegistry.registerModules([AllCommunityModule]);
const columnDefs = Object.keys(ROWS[0]).map((field, n) => ({ field, width: 200, pinned: !n }));
createGrid(document.querySelector("#list"), { columnDefs, rowData: ROWS, ...window.OPTIONS });
