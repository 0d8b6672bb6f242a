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

/** A file in an archive: its path, and its bytes. */
type PackedFile = [string, Uint8Array<ArrayBuffer>];

interface DataTransferItem {
  /** Only in Chromium. */
  getAsFileSystemHandle?(): Promise<FileSystemHandle>;
}

/** What the Rust app imports as `globalThis.profscope`. */
interface Host {
  hosted: boolean;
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

/** What a worker's Rust side imports as `globalThis.profscopeWorker`. */
interface WorkerHost {
  /** Has readers.wasm read a file, and gives the encoded outcome. `onRead` hears how far it has come, in bytes. */
  readInModule(
    file: File,
    executable: File | undefined,
    companions: File[],
    opening: Uint8Array,
    onRead: (position: number) => void,
  ): Promise<Uint8Array>;
  /** Frees the memory of readers.wasm. */
  dropReaders(): void;
  /** The memory of the worker's own module, and the most that readers.wasm has had. */
  wasmBytes(): number;
}

declare var profscopeWorker: WorkerHost;

/** What the worker's Rust side reads files through. It is null where the worker can read them itself. */
declare var relayedFiles: import("./relayed-files.js").RelayedFiles | null;

/** The modules that run in a worker. */
type ModuleName = "worker.wasm" | "readers.wasm" | "report.wasm";

/** What wasm-bindgen writes for a module. */
interface Glue {
  (options: { module_or_path: BufferSource }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
  /** Only that of readers.wasm has these. */
  readFile: WorkerHost["readInModule"];
  /** It rejects with a sentence for the user. */
  unpackFile(archive: File): Promise<PackedFile[]>;
}

/** The glue of app.wasm, which the build puts before the boot script. */
declare const wasm_bindgen: Glue;

// The build fills these in.
declare const EXAMPLE_NAMES: string[];
/** Each call gives new glue, which serves one instance of that module. */
declare const GLUE: Record<ModuleName, () => Glue>;
declare const WORKER_SOURCE: string;
declare const RELEASE: { folder: string; files: string[]; page: string };
