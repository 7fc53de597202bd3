/** The sum of a service's samples of this metric that have all these labels. */
export async function metric(service, name, labels = {}) {
  const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
  return (await service.get('/metrics')).body
    .split('\n')
    .filter((line) => line.startsWith(`${name}{`) && pairs.every((pair) => line.includes(pair)))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
