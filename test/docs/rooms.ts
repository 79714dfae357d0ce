export declare function loadStage(name: string): Promise<void>;
