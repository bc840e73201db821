/** For a process that calls only loopback. Given more certificates, Node reads all of its own as it starts, which triples that time. */
export const quickEnvironment = () => ({ ...process.env, NODE_EXTRA_CA_CERTS: undefined });
