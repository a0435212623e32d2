import DataTable from "datatables.net";

const columns = Object.keys(ROWS[0]).map((data) => ({ data, title: data }));
new DataTable("table", { data: ROWS, columns, order: [], pageLength: 50, displayStart: 100 });
