// What records.py and model/marking.py send and take.

interface Change {
  id: string;
  who: string;
  when: string;
  question: string;
  base: string;
}

interface Points {
  items: string[];
  typed: number | null;
  extra: number | null;
  comment: string;
}

interface Seen {
  paper: string;
  text: string;
  auto: number | null;
  base: string;
}

interface Given extends Change, Points, Seen {}

interface Draft extends Points, Seen {
  decided: boolean;
}

interface Wording {
  text: string;
  share: number;
  who: string;
}

interface ItemEdit extends Change, Wording {
  item: string;
}

interface ShownItem {
  item: Wording & { id: string; edit: string; rivals: Wording[] };
  html: string;
  aside_html: string;
}

interface State {
  token: string;
  waits: "" | "unmarked" | "review" | "changed" | "clash";
  manual: number | null;
  extra: number | null;
  comment: string;
  items: string[];
  given: Given | null;
  in_force: boolean;
  rivals: Given[];
  seen: string[];
}

interface Marks {
  items: ShownItem[];
  states: Record<string, State>;
  seen: string[];
}

interface Answer {
  paper: string;
  name: string;
  version: string;
  members: number;
  text: string;
  html: string;
  earlier_html: string | null;
  auto: number | null;
  verdict_html: string;
  at_stake: number | null;
  like: number;
}

interface Question {
  id: string;
  is_written: boolean;
  points: number;
  guide_html: string;
  versions: Record<string, { points: number; prompt_html: string; model_html: string }>;
  answers: Answer[];
  marks: Marks;
}

interface Hold {
  student: string;
  name: string;
  reason: string;
  basis: string;
  files: Record<string, string[]>;
}

interface Sheet {
  headings: { id: string; title: string; waiting: number }[];
  questions: Question[];
  holds: Hold[];
  ungraded: number;
}

interface Start {
  lab: string;
  store: string;
  user: string;
  address: string;
  formgrader: string;
  xsrf: string;
  file_name: string;
  format: number;
  sheet: Sheet | null;
}

interface Place {
  page: string;
  who: string;
  question: string;
  paper: string;
}
