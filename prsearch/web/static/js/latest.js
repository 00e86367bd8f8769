// Requests of which only the newest counts, so that a late answer never replaces a newer one.

export class Latest {
  #pending = new AbortController();

  cancel() {
    this.#pending.abort();
  }

  // Resolves to {response, text}, or to null if it was overtaken. Rejects if the network fails.
  async fetch(url) {
    this.cancel();
    this.#pending = new AbortController();
    const { signal } = this.#pending;
    try {
      const response = await fetch(url, { signal });
      const text = await response.text();
      return signal.aborted ? null : { response, text };
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    }
  }
}
