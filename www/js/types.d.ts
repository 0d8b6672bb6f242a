/** The payload of a saved report. Only the Rust side knows what is in it. */
interface SavedReport {
  view: string;
  profiles: Uint8Array[];
}

/** What the single file's data block holds. Assets are gzipped; all bytes are in base64. */
interface DataBlock {
  assets: Record<string, string>;
  report: { view: string; profiles: string[] } | null;
}

/** The app's own files, wherever this build keeps them. */
interface Assets {
  read(name: string): Promise<ArrayBuffer>;
  /** In the form that the data block holds. */
  packed(name: string): Promise<string>;
}

interface DroppedFile {
  file: File;
  path: string;
}

/** A file in an archive: its path, its bytes, and when it was last changed. */
type PackedFile = [string, Uint8Array<ArrayBuffer>, number];

interface Uint8ArrayConstructor {
  fromBase64?(text: string): Uint8Array<ArrayBuffer>;
}

interface DataTransferItem {
  /** Only in Chromium. */
  getAsFileSystemHandle?(): Promise<FileSystemHandle>;
}

/** `view` is the parameters of a link. */
type TakeFiles = (files: DroppedFile[], baseline: DroppedFile[], view: string) => void;

/** The page that has the viewer in a frame. */
interface Embedder {
  /** The app is ready. */
  listen(take: TakeFiles): void;
  /** Ends the taking of files. The text is empty if all went well. */
  answer(errors: string): void;
  select(name: string, file?: string, line?: number): void;
}

/** What the Rust app imports as `globalThis.profscope`. */
interface Host {
  hosted: boolean;
  embedder: Embedder | null;
  report: SavedReport | null;
  startWorker(): Worker;
  example(name: string): Promise<File>;
  assembleReport(view: string, profiles: Uint8Array[]): Promise<Blob>;
  fetchProfile(path: string): Promise<File>;
  droppedFiles(dataTransfer: DataTransfer): Promise<DroppedFile[]>;
  unpack(archive: File): Promise<DroppedFile[]>;
  download(name: string, data: Blob): void;
  notices(): Promise<string>;
}

declare var profscope: Host;

/** What the worker's Rust side reads files through. It is null where the worker can read them itself. */
declare var relayedFiles: import("./relayed-files.js").RelayedFiles | null;

/** The first message to a worker. */
interface Boot {
  bootName: ModuleName;
  bootModule: WebAssembly.Module;
  /** The script of all workers. */
  script: Blob;
}

/** The files of a sum, as other workers read them. */
interface ReadAhead {
  /** Gives the bytes of the profile at this place, or null if the caller must read that file itself. */
  take(place: number): Promise<Uint8Array | null>;
  stop(): void;
}

/** What the engine's Rust side starts its helpers with. */
declare var startHelpers: (files: File[], mostBytes: number) => ReadAhead;

/** The modules that run in a worker. */
type ModuleName = "engine.wasm" | "report.wasm";

/** What wasm-bindgen writes for a module. */
interface Glue {
  (options: { module_or_path: BufferSource }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): unknown;
  /** Only the glue of engine.wasm has this. It rejects with a sentence for the user. */
  unpackFile(archive: File): Promise<PackedFile[]>;
  /** Only the glue of engine.wasm has this. */
  readUnaided(file: File): Uint8Array<ArrayBuffer> | undefined;
}

// The build fills these in.
/** Gives the glue of app.wasm. */
declare const APP_GLUE: () => Glue;
declare const EXAMPLE_NAMES: string[];
/** Gives the glue of a module that runs in a worker. */
declare const GLUE: Record<ModuleName, () => Glue>;
declare const WORKER_SOURCE: string;
declare const RELEASE: { folder: string; files: string[]; page: string };
