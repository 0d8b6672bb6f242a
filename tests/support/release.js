import { cp, readFile, readdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DIST, scratchFolder } from "./index.js";

/**
 * A copy of dist/ whose files have another folder, as those of a new release do. Its licence notices are its name.
 * @param {string} name
 */
export async function release(name) {
  const root = await scratchFolder();
  await cp(DIST, root, { recursive: true });
  const [hash] = await readdir(join(root, "app"));
  await rename(join(root, "app", hash), join(root, "app", name));
  await writeFile(join(root, "app", name, "notices.txt"), name);
  for (const file of ["index.html", "sw.js"].map((file) => join(root, file))) {
    await writeFile(file, (await readFile(file, "utf8")).replaceAll(hash, name));
  }
  return root;
}
