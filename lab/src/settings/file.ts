import { readYamlFile } from '../files/yaml-file.ts';
import { applyPatch } from './patch.ts';
import { PRESETS } from './presets.ts';
import type { Settings } from './schema.ts';

/** A settings file is a patch to the `safe` preset. */
export function readSettingsFile(file: string): Promise<Settings> {
  return readYamlFile(file, (value) => applyPatch(PRESETS.safe, value ?? {}));
}
