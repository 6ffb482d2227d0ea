import { config } from "zod";

// Zod probes for eval when a schema is built, which the content security policy would report.
config({ jitless: true });
