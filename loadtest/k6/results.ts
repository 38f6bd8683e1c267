// The parts of the tools' results that the scenarios look at.

export interface Named {
  id: string;
  name: string;
}

export interface Page<T> {
  results: T[];
  total: number;
}

export interface Lists {
  totalListCount: number;
  truncated: boolean;
  lists: (Named & { totalTricks: number; tricks: (Named & { status: string })[] })[];
}

export interface Written {
  success: boolean;
  replayed: boolean;
  created: boolean;
  changeId: string;
  listId: string;
  trickId: string;
  trickName: string;
}

export interface Recalled {
  facts: { id: string; text: string }[];
  total: number;
  matchedBy?: string;
}
