/** Specs, logs and large values. A key is a path of safe characters. A reader never sees part of a blob. */
export interface Blobs {
  put(key: string, text: string): Promise<void>;
  get(key: string): Promise<string | undefined>;
}
