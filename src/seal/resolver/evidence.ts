import type { SqliteFile } from "../../storage/sqlite-driver.ts";
import { checksIn, lessonFields } from "../documents/lesson.ts";
import { citationsOf } from "../documents/links.ts";
import { type Citation, isOfType } from "../documents/payloads.ts";
import { type Envelope, signerOf } from "../envelope/envelope.ts";
import type { Rotation } from "../identity/succession.ts";

/** What ranking needs to know of a document. */
export interface Facts {
  seq: number;
  hash: string;
  type: string;
  signer: string;
  createdAt: number;
  arrivedAt: number;
  /** What an outcome or a review is about, or the capability that an invocation calls. */
  target: string | null;
  /** 1 or 0 for an outcome, a trace or a clear verdict. */
  success: number | null;
  provider: string | null;
  /** 1 for an outcome that comes from running checks. */
  checked: number;
  repository: string | null;
}

export type Cited = Facts & Pick<Citation, "stance">;

const FACTS =
  "seq, hash, type, signer, created_at createdAt, arrived_at arrivedAt, d.target, success, provider, checked, repository";
const VERDICTS: Record<string, number> = { pass: 1, fail: 0 };

export type Evidence = ReturnType<typeof evidenceIn>;

/** The index's record of who said what about which document. */
export function evidenceIn(file: SqliteFile) {
  function query<Row, Key = string>(sql: string): (...keys: Key[]) => Row[] {
    const statement = file.prepare<Key[], Row>(sql);
    return (...keys) => statement.all(...keys);
  }
  const byHash = query<Facts>(`select ${FACTS} from documents d where hash = ?`);
  const bySeq = query<Facts, number>(`select ${FACTS} from documents d where seq = ?`);
  const anyAbout = query("select 1 from documents where target = ? limit 1");
  const insertDocument = file.prepare("insert into documents values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const insertCitation = file.prepare("insert or ignore into citations values (?, ?, ?)");
  const insertRotation = file.prepare("insert or ignore into rotations values (?, ?, ?)");
  const deletions = ["delete from documents where seq = ?", "delete from citations where source = ?"].map((sql) =>
    file.prepare(sql),
  );

  return {
    document: (hash: string): Facts | undefined => byHash(hash)[0],
    at: (seq: number): Facts | undefined => bySeq(seq)[0],
    verdictsBy: query<Facts>(`select ${FACTS} from documents d where signer = ? and type in ('outcome', 'review')`),
    /** Takes a hash, and signers as JSON. The latest comes first. */
    outcomesBy: query<Facts>(
      `select ${FACTS} from documents d indexed by documents_by_target where target = ? and type = 'outcome'
        and signer in (select value from json_each(?)) order by created_at desc, seq desc`,
    ),
    citing: query<Cited>(
      `select ${FACTS}, stance from citations c join documents d on seq = source where c.target = ?`,
    ),
    citedBy: query<Cited, number>(
      `select ${FACTS}, stance from citations c join documents d on hash = c.target where source = ?`,
    ),
    rotations: query<Rotation & { seq: number }>("select seq, old_key oldKey, new_key newKey from rotations"),
    output: query<{ type: string; count: number; first: number; last: number }>(
      `select type, count(*) count, min(arrived_at) first, max(arrived_at) last from documents
        where signer in (select value from json_each(?)) group by type`,
    ),

    /** Says whether the document bears on who is trusted. */
    add(seq: number, arrivedAt: number, envelope: Envelope): boolean {
      const { hash, type, createdAt } = envelope;
      const { target, success, provider } = particulars(envelope);
      insertDocument.run(
        seq,
        hash,
        type,
        signerOf(envelope),
        Date.parse(createdAt),
        arrivedAt,
        target,
        success,
        provider,
        Number(type === "outcome" && checksIn(envelope.payload.evidence) !== undefined),
        lessonFields(envelope).repository ?? null,
      );
      for (const citation of citationsOf(envelope)) insertCitation.run(citation.hash, seq, citation.stance);
      return type === "outcome" || type === "review" || anyAbout(hash).length > 0;
    },
    addRotation(seq: number, { oldKey, newKey }: Rotation): void {
      insertRotation.run(seq, oldKey, newKey);
    },
    remove(seq: number): void {
      for (const deletion of deletions) deletion.run(seq);
    },
  };
}

function particulars(envelope: Envelope): Pick<Facts, "target" | "success" | "provider"> {
  const none = { target: null, success: null, provider: null };
  if (isOfType(envelope, "trace")) return { ...none, success: Number(envelope.payload.success) };
  if (isOfType(envelope, "outcome")) {
    return { ...none, target: envelope.payload.target, success: Number(envelope.payload.success) };
  }
  if (isOfType(envelope, "review")) {
    return { ...none, target: envelope.payload.targetHash, success: VERDICTS[envelope.payload.verdict] ?? null };
  }
  if (isOfType(envelope, "invocation")) {
    return { ...none, target: envelope.payload.capability, provider: envelope.payload.provider };
  }
  return none;
}
