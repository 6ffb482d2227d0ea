import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { testDesk } from "../../../src/desk/desk.fixture.ts";
import { flexXml, trade } from "../../../src/desk/reporting/flex.fixture.ts";
import { privateDirectory } from "../../../src/local/home.ts";
import { put } from "../stored-files.ts";

/** An order followed to its fill, a statement, proposals that were shown, and settings. */
export async function recordDesk(machine) {
  const desk = await testDesk({ web: null });
  await desk.call("orders_open");
  await desk.call("proposals");
  Object.assign(desk.world.orders[2], { filled: 25, status: "Filled" });
  desk.advance(1);
  await desk.call("orders_open");
  const path = join(desk.client.paths.directory, "statement.xml");
  const { account } = await desk.desk.database.read.selectFrom("orders").select("account").executeTakeFirst();
  put(path, flexXml({ Trades: [trade("20260302", 10, 100, { tradeID: 1 })] }, { account }));
  await desk.call("import", { path });
  const { order } = await desk.call("order_status", { id: "J3" });
  const reporting = await desk.call("reporting");
  await desk.daemon.close();
  copyFileSync(desk.client.paths.database, join(privateDirectory(machine.canonHome, "desk"), "desk.db"));

  const settings = ["config set idle_minutes 30", "config set flex_token throwaway0", "earnings set AAPL 2027-01-28"];
  for (const words of settings) await machine.canon(["desk", ...words.split(" ")], { reject: true });
  return { order, reporting };
}
