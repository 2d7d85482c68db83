// The signing page's own types. They are global, so that the served modules spend no bytes on imports.
// What Wetink takes and answers is in generated/, which `make lint` writes from the pydantic models.

type Post<Last> = <Path extends keyof Routes>(path: Path, body: Routes[Path]["body"], last?: Last) => Promise<Routes[Path]["answer"]>;

type Refused = { code: string; message: string; hint: string };

/** An element of the template, whose tag the types do not know. */
type Part = HTMLElement & { checked?: boolean; disabled?: boolean; open?: boolean; value?: string };

/** What is falsy is left out. */
type Child = Node | string | false | 0 | null;

type Notice = {
  tone: string;
  title: string;
  text: string;
  detail?: string;
  /** It goes when this attempt does. */
  attempt?: string;
  /** It goes when the wallet's account or chain changes. */
  situation?: string;
};

type State = {
  view: PlanView | null;
  accepted: string | null;
  ticked: Set<string>;
  /** What was last said of a plan for the same request. */
  similar: string | null;
  /** Each released attempt's id, with the key that stands for what was known of it then. */
  released: Map<string, string>;
  run: Run | null;
  /** The attempts whose transaction the wallet has been asked for, and has yet to answer. */
  prompts: Set<string>;
  /** Whether the wallet takes all the steps under one confirmation, and what that was asked of. */
  batching: { offered: boolean; situation: string | null };
  /** The wallets that have failed at a batch. A later click asks them step by step. */
  stepwise: Set<Wallet>;
  notice: Notice | null;
  /** What the vault earns, which comes after the first view. */
  earnings: string | null;
  /** The vault's risks, which come after the first view too. */
  risk: RiskWords | null;
  outage: boolean;
  /** Why the link leads to no plan. */
  broken: Refused | null;
};

type Phase = "connecting" | "lagging" | "checking" | "asking" | "mining" | "posting";

/** The click being carried out. */
type Run = { figures: Figure[]; form?: Opening["form"]; phase?: Phase; attempt?: string };

/** Sent with each look at the plan, and with each attempt. */
type Choices = Pick<Looking | Opening, "released" | "signing_hours">;

type Act<Result = void> = (run: Run, step: string, terms: string) => Promise<Result>;

type Opened = Handover & { planId: string };

type Send = (run: Run, opened: Opened, wallet: Wallet) => Promise<void>;

type Answer = { hash: string; state?: never } | { state: Closing["state"]; hash?: never };

type JournalEntry = { planId: string; attempt: string; secret: string; answer: Answer; at: number; delivered: boolean };

type Sent = { planId: string; hash: string };

/** A step, or a stage of one, as a line of the list. */
type Line = Pick<StepView, "title" | "state" | "milestone"> & Partial<Pick<StepView, "url" | "result">> & { words: string };

type StepLine = StepView & Line;

type Ending = [tone: string, title: string, text: (view: PlanView) => string];

/** What a page gives the code that has a wallet sign a change to its receivers. */
type ReceiverPage = {
  wallets: Wallets;
  status: Element;
  handIn(ticket: string, signature: string): Promise<ReceiverOutcome>;
  /** With the request if it was carried out, and with null if the list may have changed anyway. */
  changed(request: ReceiverRequest | null): void;
};

type PendingChange = { request: ReceiverRequest; signature: string };
