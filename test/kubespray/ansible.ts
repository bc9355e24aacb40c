import assert from 'node:assert/strict';

function required(name: string, meaning: string): string {
  const value = process.env[name];
  assert.ok(value, `Set ${name} to ${meaning}.`);
  return value;
}

export const ansibleFolder = () => required('TSPROV_ANSIBLE', 'the folder that holds ansible-playbook');
export const collectionsPath = () => required('ANSIBLE_COLLECTIONS_PATH', "the collections of the 'ansible' package");
export const kubesprayFolder = () => required('TSPROV_KUBESPRAY', 'a checkout of kubespray v2.30.0');
