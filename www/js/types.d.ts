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
  /** All of them, in the form that the data block holds. */
  packAll(): Promise<Record<string, string>>;
}

interface DroppedFile {
  file: File;
  path: string;
}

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
  download(name: string, data: Blob): void;
  notices(): Promise<string>;
}

declare var profscope: Host;

/** What the worker's Rust side reads files through. It is null where the worker can read them itself. */
declare var relayedFiles: import("./relayed-files.js").RelayedFiles | null;

/** Defined by wasm-bindgen's glue, which the build puts before the boot script and the worker's. */
declare const wasm_bindgen: {
  (options: { module_or_path: BufferSource }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): unknown;
};

// The build fills these in.
declare const ASSET_NAMES: string[];
declare const WORKER_SOURCE: string;
declare const RELEASE: { folder: string; files: string[]; page: string };
